"""Requirements, such as ``recall(bad:decline)>=80%``. Each is held by a price, as a limit is."""
