"""The steps that rebuild resources/names. rules/maintenance/names.smk connects them."""
