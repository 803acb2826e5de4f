"""Zhou & Liu's study of cost-sensitive neural networks: its settings, plan, analysis, claims and report."""
