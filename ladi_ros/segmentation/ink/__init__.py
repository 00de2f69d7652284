"""Which pixels are ink."""
