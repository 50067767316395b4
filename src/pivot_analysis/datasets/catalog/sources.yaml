# Where files come from. Elsewhere in this folder `alias:path` names a file of a repository or
# an archive, and `{a,b}` in a path stands for one file per alternative.

repositories:  # every file taken from one needs a line in checksums.tsv
  acmi:
    repo: acmi-lab/counterfactually-augmented-data
    commit: 6f232a1d2a11462a30ce08fb4825b734ab30828e
    licence: Apache-2.0
  appdia:
    repo: sabithsn/APPDIA-Discourse-Style-Transfer
    commit: e3235559cc0af82cf81116d229634b0c5e492ae7
  asset:
    repo: facebookresearch/asset
    commit: 9d659040d0d8942dbc4cd65cf357563b43fd9ab4
    licence: CC BY-NC 4.0
  authors:
    repo: FranxYao/pivot_analysis
    commit: 1d4f5e11493f08f4ef757fd63391ef6e8b3c394f
  barrypr14:
    repo: barrypr14/style-transformer
    commit: 82674f632e135e1bf6fef16f9a130a3229601d45
  dast:
    repo: cookielee77/DAST
    commit: da995ba98730b36568e1fd6b2fb9dd9d6af69c19
  davidson:
    repo: t-davidson/hate-speech-and-offensive-language
    commit: cb50f7e9eb855a99abc51423bf40df0e26d6fe30
    licence: MIT
  fayexxx:
    repo: FayeXXX/A-Benchmark-of-Text-Style-Transfer
    commit: 2e9f1f082da0fbf090e5802909b8922595cbb191
  fu:
    repo: fuzhenxin/textstyletransferdata
    commit: 73cd605ebadda969811f0159f8231ce2d04154f0
  harsh19:
    repo: harsh19/Shakespearizing-Modern-English
    commit: e2669eadf12b59573847ac725ce6ce685eff528d
  hummingbird:
    repo: sweetpeach/hummingbird
    commit: b94e3739873000432d3f06fe8b5b3360c16a7560
  jaxonwht:
    repo: Jaxonwht/pytorch_toy
    commit: 23f6e7352a49fa056851d5bc6f3b5809a9e49ab3
  lens:
    repo: Yao-Dou/LENS
    commit: 8fa5b149f099f0c75563ee8344a2411b0bffbc37
  li:
    repo: lijuncen/Sentiment-and-Style-Transfer
    commit: 14a48fa3f49a5d0020083830901037a4640deab4
    licence: CC BY-SA 4.0
  madhu:
    repo: madhu-aithal/language-style-transfer-pytorch
    commit: d9ebad632bbf240748f14a190007e1ea7ed86e50
  mir:
    repo: passeul/style-transfer-model-evaluation
    commit: 4ca376d34d2aa554c4d4aeb35dc0b6246b983213
  mis:
    repo: s-nlp/mutual_implication_score
    commit: b47c88e978f510b3dee1d4bde1f22b054c67ad62
  nrgeup:
    repo: Nrgeup/controllable-text-attribute-transfer
    commit: 14495a2d0b66e9644210d5e3b5b96cd0172529c9
  paradetox:
    repo: s-nlp/paradetox
    commit: d97b17d0813539cf05c74f9cdb5e66372704ca57
    licence: CC0-1.0
  pauli:
    repo: AmaliePauli/style_transfer_evaluation
    commit: 1ec3ad9372da39ef8cdf4052285865442ba07ebb
    licence: CC BY 4.0
  senzhang:
    repo: SenZHANG-GitHub/graph-text-style-transfer
    commit: 53b36caa5a3833bc16471d5b49dcfede51d46efe
  senzhang-outputs:
    repo: SenZHANG-GitHub/graph-text-style-transfer
    commit: 645e48943794b0765a70cf43d0c4f31c61b4ea40
  seq-to-mind:
    repo: seq-to-mind/semi-style-transfer
    commit: 0e1a3246ea600292be69691662cde84e72b39ae7
  sgdd:
    repo: s-nlp/SGDD-TST
    commit: bbf4c4913881b1bf01a32780e41fb95cb9bf6412
  shen:
    repo: shentianxiao/language-style-transfer
    commit: f078a9d342705ea62b04dd3ac5926d3467c2ac63
    licence: Apache-2.0
  silverbeats:
    repo: SilverBeats/llm-tst-code
    commit: 4cc9660c7c5104892645dcddc587fa13077ff772
    licence: GPL-3.0
  simplicity-da:
    repo: feralvam/metaeval-simplification
    commit: 7703c461858cb2557ff1d8ce0a20c63d8a3d280f
    licence: CC BY-NC-SA 4.0
  tapilab:
    repo: tapilab/aaai-2021-counterfactuals
    commit: 0fa8717ab9572398674699e7dff507508a907a8d
  textdetox:
    repo: textdetox/textdetox_clef_2024
    commit: 344924b14e6297742700002b796162c85d20e193
  textdetox-pairs:
    repo: TextDetoxification/work
    commit: b8a4d9c4b3986301d4debe82eea2b112b01ce1a3
  tian:
    repo: YouzhiTian/Structured-Content-Preservation-for-Unsupervised-Text-Style-Transfer
    commit: a79fe26e5d182826fcf2644c852d22b283d8f63a
  toxic_spans:
    repo: ipavlopoulos/toxic_spans
    commit: beaf170538df8275c3447b2e26070f2f82e55272
    licence: CC0
  xformal:
    repo: Elbria/xformal-FoST-meta
    commit: 5b2fa2e1cede0d9d4dcb81fc08b9ea0ce3423386
  xu:
    repo: cocoxu/Shakespeare
    commit: ced63d473620e0f301ff87fbe14bdd99d5d9b2c4

copies:  # the same bytes in another repository, tried when the first fails
  li:data/amazon/sentiment.{train,dev}.{0,1}: nrgeup:data/amazon/sentiment.{train,dev}.{0,1}
  jaxonwht:data/{democratic,republican}_only.{train,dev}.en:
    tian:data/political_data/{democratic,republican}_only.{train,dev}.en

archives:  # no checksums are known, so their editions are held to the sizes in Table 1
  bundle:
    title: the data bundle of Fu et al. 2019
    setting: bundle
    # Whether this id is a file or a folder is unknown, so both are tried.
    url: https://drive.google.com/uc?id=1ZtDIfHKc_GhNElRwHdDvk7tiCkv5_wJa
    folder_url: https://drive.google.com/drive/folders/1ZtDIfHKc_GhNElRwHdDvk7tiCkv5_wJa
    link: https://drive.google.com/open?id=1ZtDIfHKc_GhNElRwHdDvk7tiCkv5_wJa
    outputs: "{yelp,amazon,gender}_transfer"  # where the authors' code reads CG and CA outputs
  # These two were at http://tts.speech.cs.cmu.edu/style_models/, reported dead in September 2024.
  gender:
    title: gender_data.tar of Prabhumoye et al. 2018
    setting: archives.gender
  politics:
    title: political_data.tar of Prabhumoye et al. 2018
    setting: archives.politics

resources:  # files that belong to no single dataset, fetched by name
  stop_words: authors:data/stop_words.pkl
  causal_terms: tapilab:data/Step1_data/imdb_vocab_antonym_causal.csv
  toxic_spans: toxic_spans:SemEval2021/data/tsd_train.csv
  hummingbird: "hummingbird:data/hummingbird/\
    {sentiment,politeness,offensive,anger,disgust,fear,joy,sadness}.tsv"
  film_reviews: acmi:sentiment/orig/{train,dev,test}.tsv
  restaurant_reviews: shen:data/yelp/sentiment.{dev,test}.{0,1}
  rude_comments: paradetox:paradetox/paradetox.tsv
  li_ratings: li:evaluation/human_ratings/ratings-{yelp,amazon}.csv
  mir_ratings: "mir:evaluations/human/{content_preservation,style_transfer_intensity}/\
    {ARAE_lambda_1,ARAE_lambda_5,ARAE_lambda_10,CAAE_rho_0_01,CAAE_rho_0_1,CAAE_rho_0_5,\
    CAAE_rho_1,CAAE_rho_5,DAR_gamma_0_1,DAR_gamma_1,DAR_gamma_15,DAR_gamma_500}.npy"
