"""Starts the dashboard: ``python app.py``."""

from rulee_garvis.cli import main

if __name__ == "__main__":
    main()
