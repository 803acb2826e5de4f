"""A pruned, gain-ratio tree in the manner of C4.5, by the rules of Weka's J48.

C4.5 counts *cases*. Weights are scaled so that a row of average weight counts as one case.
"""
