"""Cutting a failing game down, by blocks and lines. Each try costs a compile, so tries are few."""


def shrink(text, fails):
    lines = text.splitlines()
    for at in reversed(range(len(lines))):
        if lines[at].strip() == "}":
            continue
        end = at + 1
        if lines[at].endswith("{"):
            margin = lines[at].removesuffix(lines[at].lstrip())
            end = lines.index(f"{margin}}}", at) + 1
        if fails("\n".join(lines[:at] + lines[end:])):
            del lines[at:end]
    return "\n".join(lines) + "\n"
