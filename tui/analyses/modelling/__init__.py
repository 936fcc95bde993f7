"""What the analyses of response models share."""
