"""From a study's name to its code. Plans and reports are listed apart, so that neither imports the other."""
