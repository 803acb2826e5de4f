"""An evaluation in words and on its page. All figures come from the modules above."""
