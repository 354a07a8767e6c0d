"""Checks of a command line that do not run it."""

import re
import shlex
from functools import cache

import typer

from hkgdb.cli.app import application


@cache
def commands():
    """Every command and group of commands, by its words: ``("db", "start")``."""

    def below(command, words):
        yield words, command
        if hasattr(command, "list_commands"):
            context = typer.Context(command)
            for name in command.list_commands(context):
                yield from below(command.get_command(context, name), (*words, name))

    return dict(below(typer.main.get_command(application()), ()))


def is_group(name):
    return hasattr(commands()[name], "list_commands")


def command_of(arguments):
    """The words that name the command, and the other arguments."""
    depth = max(n for n in range(len(arguments) + 1) if tuple(arguments[:n]) in commands())
    return tuple(arguments[:depth]), arguments[depth:]


def unknown_words(line):
    """The commands and options that hkgdb lacks, in a line that may be only part of a call."""
    name, rest = command_of(shlex.split(line, comments=True)[1:])
    parameters = commands()[name].params
    known = {"--help", *(flag for p in parameters for flag in (*p.opts, *p.secondary_opts))}
    given = [word.partition("=")[0] for word in rest if re.match(r"--?[a-z]", word)]
    if is_group(name) and rest and rest[0].islower() and not rest[0].startswith("-"):
        return rest[:1]
    return [flag for flag in given if flag not in known]


def parse(arguments):
    """Raises unless these are a whole call, with every value of the right type."""
    name, rest = command_of(arguments)
    assert not is_group(name), arguments
    commands()[name].make_context("hkgdb", list(rest))
