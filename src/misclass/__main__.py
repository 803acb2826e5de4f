"""`python -m misclass`, which is the same as the command `misclass`."""

from misclass.cli import main

if __name__ == "__main__":
    main()
