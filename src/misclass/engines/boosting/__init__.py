"""Histogram trees and the cost-sensitive boosting loop."""
