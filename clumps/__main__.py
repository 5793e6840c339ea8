"""`python -m clumps` is the command."""

from clumps.cli.main import main

if __name__ == "__main__":
    main()
