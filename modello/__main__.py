"""The `modello` command."""

import sys

_WITHOUT_GEOMETRY = {"config", "gaps", "batch", "--help", "--version"}


def main() -> None:
    if sys.argv[1:] and _WITHOUT_GEOMETRY.isdisjoint([sys.argv[1], sys.argv[-1]]):
        from modello.kernel.workspace.spawning import prestart

        prestart()
    from modello.cli.main import cli

    cli(prog_name="modello")


if __name__ == "__main__":
    main()
