"""Why a row got its action, and what each column is worth."""
