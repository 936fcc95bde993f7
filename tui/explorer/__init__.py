"""The explorer: its screens, and the state behind them."""
