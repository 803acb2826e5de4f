"""A pruned, gain-ratio tree in the manner of C4.5, by the rules of Weka's J48.

C4.5 counts *cases*. Weights are read as so many cases that a row of average weight is one.
"""
