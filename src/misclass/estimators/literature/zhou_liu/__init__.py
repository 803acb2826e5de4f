"""Zhou & Liu's seven methods, and the bagged ensemble that they propose."""
