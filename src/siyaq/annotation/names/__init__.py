"""Named entity recognition, with a trained model for each of English, Arabic and Chinese."""
