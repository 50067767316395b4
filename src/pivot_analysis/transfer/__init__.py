"""Two trainable style transfer models: CG (Hu et al. 2017) and CA (Shen et al. 2017)."""
