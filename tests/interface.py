"""The public interface as plain data.

At a release, record it: `python tests/interface.py > tests/stored/interface-N.json`.
"""

import argparse
import inspect
import json

import skfrank
from skfrank import datasets
from skfrank._cli.arguments import RANKER_NAMES, make_parser
from skfrank._models.names import MODELS


def parameters(function):
    """[name, kind, default] for each parameter; the default is None if there is none."""
    return [
        [name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
    ]


def is_our_method(member):
    # scikit-learn's own methods change with its version, and are not ours to promise.
    module = getattr(member, "__module__", None) or ""
    return inspect.isroutine(member) and module.startswith("skfrank")


def signatures():
    found = {}
    for module in (skfrank, datasets):
        for name in module.__all__:
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            is_class = inspect.isclass(item)
            found[path] = [] if is_class and issubclass(item, Warning) else parameters(item)
            for attribute in dir(item) if is_class else ():
                is_public = attribute == "__call__" or not attribute.startswith("_")
                if is_public and is_our_method(member := getattr(item, attribute)):
                    found[f"{path}.{attribute}"] = parameters(member)
    return found


def flags():
    """For each command, its flags with the number of values that they take and their choices."""
    (commands,) = (a for a in make_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return {
        command: {
            flag: {"nargs": action.nargs, "required": action.required, "choices": action.choices}
            for action in parser._actions
            for flag in action.option_strings or [action.dest]
        }
        for command, parser in commands.choices.items()
    }


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(item)}" for name, item in signatures().items()]
    names = {"rankers": RANKER_NAMES, "models": list(MODELS)}
    print('{"signatures": {', ",\n".join(lines), "},", sep="\n")
    print(f'"flags": {json.dumps(flags())},\n"names": {json.dumps(names)}}}')
