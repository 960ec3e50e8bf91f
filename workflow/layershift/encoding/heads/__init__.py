"""What a model's own classifier says about texts, as transformers' `pipeline` would run it."""
