"""Semi-supervised learning on a pile, which is a set of pictures that came without labels.

The data flows from `features` to `index`, `label_propagation`, `fitting` and `predictions`. From the predictions,
`active_learning` chooses what to label next and `spot_check` estimates the accuracy.
"""
