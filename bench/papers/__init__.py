"""The experiments of the three papers that tepui implements. docs/papers.md reports them."""
