"""Evidence across studies, and across models."""
