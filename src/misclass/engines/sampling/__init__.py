"""Zhou & Liu's three samplers, on encoded rows."""
