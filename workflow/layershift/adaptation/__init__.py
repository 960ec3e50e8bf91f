"""Training a model further: objectives, schedules, regularisers, the loop and evaluation."""
