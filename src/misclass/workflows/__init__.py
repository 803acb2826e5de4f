"""What the commands `compare` and `evaluate` do, and the challenge for the champion."""
