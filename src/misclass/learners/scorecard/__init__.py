"""The scorecard: whole points for the bands of a few columns. `training` has the steps of a fit."""
