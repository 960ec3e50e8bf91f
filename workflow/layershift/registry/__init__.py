"""The measures, formats, objectives and estimators, each an entry that names its function.

The config takes its choices from here, so an entry names its function and does not import it.
"""
