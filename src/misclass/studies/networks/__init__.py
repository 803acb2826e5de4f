"""Zhou & Liu's tables, figures and claims."""
