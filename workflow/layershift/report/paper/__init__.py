"""The study beside Kashyap et al. 2021."""
