"""`ape corpus`: cleans, selects and synthesises training data."""

from ape_engine.cli import terminal

app = terminal.new_app(help="Clean, select and synthesise training data.", no_args_is_help=True)
