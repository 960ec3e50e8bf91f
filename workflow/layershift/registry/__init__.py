"""The measures, formats and objectives, each as one entry that names its function.

The config takes its choices from here, so an entry names its function and does not import it.
"""
