"""The `monitor` command. Each subcommand is imported only when it runs, so that queries start at once."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from monitor.errors import MonitorError

# Section, then name: the module in this package, and the line shown in the help.
_COMMANDS = {
    "Bring posts in": {
        "demo": ("demo", "Run the sample, offline, and show the results."),
        "replay": ("replay", "Read the sample, CAVES, files or standard input."),
        "follow": ("follow", "Follow Bluesky or Mastodon live."),
        "worker": ("worker", "Label the posts topic and score users."),
        "subscribe": ("subscribe", "Print an output topic as JSON lines."),
    },
    "Ask": {
        "top-concerns": ("top_concerns", "What worries people, and what changed."),
        "trend": ("trend", "Concerns and stances over time."),
        "narratives": ("narratives", "The storylines within each concern."),
        "posts": ("posts", "The posts behind a figure."),
        "alerts": ("alerts", "What rose beyond its usual variation."),
        "themes": ("themes", "Your own topics, as word queries."),
        "export": ("export", "Write posts, labels, counts, users or edges to a file."),
        "report": ("report", "Write the weekly briefing."),
        "serve": ("serve", "Open the dashboard."),
    },
    "Among whom": {
        "score": ("users", "Run one scoring round."),
        "users": ("users", "Users by hesitancy, or one user's score with its reasons."),
        "hesitancy": ("hesitancy", "The hesitant share over time."),
        "graph": ("graph", "The retweet graph's figures, communities and export."),
    },
    "Models": {
        "classify": ("classify", "Label texts without storing them."),
        "evaluate": ("models", "Measure a model."),
        "train": ("models", "Train a model."),
        "relabel": ("relabel", "Apply a new model to the stored posts."),
    },
    "Look after the data": {
        "status": ("status", "Totals, and whether data is flowing."),
        "forget": ("forget", "Erase an account or a post."),
        "datasets": ("datasets", "List, back up, restore or delete datasets."),
    },
}
_MODULES = {name: module for section in _COMMANDS.values() for name, (module, _) in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _MODULES:
            return None
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name.replace("-", "_"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in _COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(12), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error  # without the usage lines
        except BrokenPipeError:
            raise  # click ends quietly
        except Exception as error:
            if message := _explained(error):
                raise click.ClickException(message) from error
            raise


def _explained(error: Exception) -> str | None:
    if isinstance(error, MonitorError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if (connection := sys.modules.get("monitor.store.connection")) and isinstance(error, connection.FAILURES):
        return f"Redis failed: {connection.reason(error)}. Mend it and run this again."
    return None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="monitor")
def main() -> None:
    """Monitor vaccine concerns on social media. Start with `monitor demo`."""
    os.umask(0o077)  # exports and reports hold people's health views
