"""Showing a report in a notebook."""

from html import escape


def in_frame(page: str) -> str:
    """Put a whole page into an inline frame, which keeps its styles and the notebook's apart."""
    return f'<iframe sandbox srcdoc="{escape(page)}" style="width: 100%; height: 600px; border: 0"></iframe>'
