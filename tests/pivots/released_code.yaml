# What the authors' code (FranxYao/pivot_analysis at 1d4f5e1) gives on full Caption and reduced
# Yelp. Lists are in class order, and distance_shares covers 0 to 6 and over 6.
- dataset: caption
  p0: 0.5
  f0: 1
  pivots: [1092, 929]
  test_correct: [358, 278]
  test_total: [500, 500]
  histogram:
  - [0.9507, 0.51, 0.2537, 0.2532, 0.0652]
  - [0.8345, 0.4432, 0.2712, 0.3432, 0.2782]
  audit:
    CA:
      pairs: 600
      sentence_length: 9.6133
      modified: 7.025
      pivot_share: 0.638
      masked_distance: 11.9283
      distance_shares: [0.0, 0.0, 0.01, 0.0033, 0.0133, 0.0133, 0.0217, 0.9383]
- dataset: caption
  p0: 0.7
  f0: 1
  pivots: [355, 345]
  test_correct: [235, 457]
  test_total: [500, 500]
  audit:
    CA:
      pairs: 600
      sentence_length: 9.6133
      modified: 7.025
      pivot_share: 0.0961
      masked_distance: 19.6933
      distance_shares: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0017, 0.0, 0.9983]
- dataset: caption
  p0: 0.7
  f0: 10
  pivots: [88, 136]
  test_correct: [176, 462]
  test_total: [500, 500]
  audit:
    CA:
      pairs: 600
      sentence_length: 9.6133
      modified: 7.025
      pivot_share: 0.0871
      masked_distance: 19.8333
      distance_shares: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0017, 0.0, 0.9983]
- dataset: caption
  p0: 0.9
  f0: 100
  pivots: [1, 3]
  test_correct: [12, 500]
  test_total: [500, 500]
  audit:
    CA:
      pairs: 600
      sentence_length: 9.6133
      modified: 7.025
      pivot_share: 0.0116
      masked_distance: 20.69
      distance_shares: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0017, 0.0, 0.9983]
- dataset: yelp
  p0: 0.5
  f0: 1
  pivots: [2541, 1631]
  test_correct: [38768, 66202]
  test_total: [50278, 76392]
  histogram:
  - [0.3661, 0.3828, 0.4217, 0.3392, 0.5335]
  - [0.3789, 0.4686, 0.3424, 0.463, 0.6384]
  audit:
    CA:
      pairs: 1000
      sentence_length: 10.325
      modified: 4.4745
      pivot_share: 0.6451
      masked_distance: 6.695
      distance_shares: [0.059, 0.008, 0.092, 0.069, 0.085, 0.127, 0.109, 0.451]
    CG:
      pairs: 1000
      sentence_length: 10.325
      modified: 1.732
      pivot_share: 0.8329
      masked_distance: 1.156
      distance_shares: [0.591, 0.085, 0.12, 0.116, 0.029, 0.023, 0.017, 0.019]
- dataset: yelp
  p0: 0.7
  f0: 1
  pivots: [1695, 915]
  test_correct: [41309, 70387]
  test_total: [50278, 76392]
  audit:
    CA:
      pairs: 1000
      sentence_length: 10.325
      modified: 4.4745
      pivot_share: 0.3834
      masked_distance: 10.856
      distance_shares: [0.026, 0.003, 0.029, 0.023, 0.049, 0.05, 0.066, 0.754]
    CG:
      pairs: 1000
      sentence_length: 10.325
      modified: 1.732
      pivot_share: 0.7387
      masked_distance: 2.009
      distance_shares: [0.478, 0.05, 0.108, 0.136, 0.085, 0.043, 0.042, 0.058]
- dataset: yelp
  p0: 0.7
  f0: 10
  pivots: [866, 466]
  test_correct: [40287, 70830]
  test_total: [50278, 76392]
  audit:
    CA:
      pairs: 1000
      sentence_length: 10.325
      modified: 4.4745
      pivot_share: 0.3605
      masked_distance: 11.204
      distance_shares: [0.026, 0.002, 0.027, 0.023, 0.041, 0.047, 0.066, 0.768]
    CG:
      pairs: 1000
      sentence_length: 10.325
      modified: 1.732
      pivot_share: 0.6654
      masked_distance: 2.636
      distance_shares: [0.417, 0.026, 0.092, 0.156, 0.099, 0.04, 0.066, 0.104]
- dataset: yelp
  p0: 0.9
  f0: 100
  pivots: [49, 30]
  test_correct: [24838, 74997]
  test_total: [50278, 76392]
  audit:
    CA:
      pairs: 1000
      sentence_length: 10.325
      modified: 4.4745
      pivot_share: 0.1258
      masked_distance: 13.725
      distance_shares: [0.01, 0.001, 0.011, 0.027, 0.027, 0.024, 0.036, 0.864]
    CG:
      pairs: 1000
      sentence_length: 10.325
      modified: 1.732
      pivot_share: 0.3788
      masked_distance: 4.406
      distance_shares: [0.217, 0.004, 0.072, 0.178, 0.123, 0.05, 0.101, 0.255]
