"""Why a model answers as it does: evidence, distributions and heat maps."""
