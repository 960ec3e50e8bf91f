"""The places on the page that a finding and its block name in different modules."""

SETTINGS = "settings"


def assessment(name: str) -> str:
    return f"assessment-{name}"


def other_domains(name: str) -> str:
    """The fold with an assessment's domains beyond the first few."""
    return f"{assessment(name)}-others"


def correction(name: str) -> str:
    return f"correction-{name}"


def labelling(name: str) -> str:
    return f"labelling-{name}"


def probe(name: str) -> str:
    return f"probe-{name}"


def selection(name: str) -> str:
    return f"selection-{name}"


def adaptation(name: str) -> str:
    return f"adaptation-{name}"
