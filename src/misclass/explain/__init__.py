"""Why a row got its action."""
