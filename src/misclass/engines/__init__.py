"""The compiled kernels that train networks, grow boosted trees and resample rows."""
