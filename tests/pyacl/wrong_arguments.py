"""Calls every function with too many arguments, and with each argument of a wrong type in turn."""

import inspect

import acl

# What takes any object, by the parameter's name.
ANYTHING = {"arguments", "user_data"}


def good_value(parameter):
    annotation = str(parameter.annotation)
    for sign, value in [("Callable", print), ("list", []), ("tuple", ()), ("_Fields", {}), ("str", ""), ("bytes", b"")]:
        if sign in annotation:
            return value
    return 0


def must_raise(function, arguments, errors=(TypeError, ValueError)):
    try:
        function(*arguments)
    except errors:
        return
    raise SystemExit(f"{function} took {arguments}")


count = 0
for module in (acl, acl.rt, acl.mdl, acl.media, acl.util):
    for name, function in inspect.getmembers(module, inspect.isfunction):
        if name.startswith("_"):
            continue
        count += 1
        parameters = list(inspect.signature(function).parameters.values())
        good = [good_value(parameter) for parameter in parameters]
        must_raise(function, good + [0] * 9, TypeError)
        for at, parameter in enumerate(parameters):
            wrong = [object(), [object()]]
            if parameter.annotation == "int":
                wrong += ["7", b"7", 7.0, None]
                must_raise(function, [*good[:at], 1 << 64, *good[at + 1 :]], (OverflowError, TypeError, ValueError))
            for value in [] if parameter.name in ANYTHING else wrong:
                must_raise(function, [*good[:at], value, *good[at + 1 :]])
assert count > 400, count
print("survived")
