# Public human ratings of rewrites. The keys are the fields of RatedSet and RatedPart in
# declarations.py. Only the columns that are named here are read, and so no rater's id is.

li-yelp:
  title: Li, Yelp
  <<: &li
    credit: Li et al. 2018
    task: sentiment
    study: Li
  corpus: yelp
  headline: true
  cheats: [Human, DeleteAndRetrieve]
li-amazon:
  title: Li, Amazon
  <<: *li
  corpus: amazon
  sources: 100
mir:
  title: Mir
  credit: Mir et al. 2019
  task: sentiment
  corpus: yelp
  study: Mir
  sources: 80
  headline: true
  report_only: true

pang-gimpel:
  title: Pang and Gimpel
  credit: Pang and Gimpel 2019
  task: sentiment
  corpus: yelp
  sources: 80
  paired: true
  report_only: true
  table: "mis:benchmarking/source_data/textual-transfer-pairwise-comparison/\
    yelp-{m0-m2,m0-m7,m2-m7,m6-m7}.human.jsonl"
  source: ori_sent
  target_column: ori_style
  targets: {0: positive, 1: negative}
  ratings: {style: style_better, content: content_better, fluency: lang_better}
  parts:
    - {output: sent1, system: model1, codes: {1: 1, 2: 0, -1: 0.5}}
    - {output: sent2, system: model2, codes: {1: 0, 2: 1, -1: 0.5}}

pauli:
  title: Pauli
  credit: &pauli Pauli et al. 2025
  headline: true
  <<: &pauli_columns
    source: input
    output: output
    ratings: {style: annoA_mean, content: annoB_mean}
  parts:
    - {table: "pauli:data/syntest_anno2.csv", task: detoxification, corpus: toxicity, target: neutral}
    - {table: "pauli:data/syntest_anno6.csv", task: formality, corpus: formality, target: formal}
    # No corpus has these three styles, so only their content is compared.
    - <<: &no_corpus {corpus: formality, target: formal, ratings: {content: annoB_mean}}
      table: pauli:data/syntest_anno3.csv
      task: catchiness
    - {<<: *no_corpus, table: "pauli:data/syntest_anno4.csv", task: politeness}
    - {<<: *no_corpus, table: "pauli:data/syntest_anno5.csv", task: persuasion}
pauli-sentiment:
  title: Pauli, sentiment
  credit: *pauli
  task: sentiment
  corpus: yelp
  <<: *pauli_columns
  table: pauli:data/syntest_anno1.csv
  target_column: style_to

xu:
  title: Xu
  credit: Xu et al. 2012
  task: Shakespeare
  corpus: shakespeare
  headline: true
  cheats: [Human]
  tabs: true
  rows: 99
  reference: 0
  source: 1
  parts:
    - &plays
      table: xu:eval/annotated{,_wei}.csv
      target: original
      name: 16 plays
      output: 2
      ratings: {content: 5, style: 7, overall: 8}
    - &phrase {<<: *plays, name: phrase, output: 3, ratings: {content: 9, style: 11, overall: 12}}
    - &video {<<: *plays, name: video, output: 4, ratings: {content: 13, style: 15, overall: 16}}
    - {<<: *plays, table: &back "xu:eval/shakespeare_to_modern_annotated/bill_annotated.csv", target: modern}
    - {<<: *phrase, table: *back, target: modern}
    - {<<: *video, table: *back, target: modern}

simplicity-da:
  title: Simplicity-DA
  credit: Alva-Manchego et al. 2021
  <<: &simplification {task: simplification, corpus: simplicity, target: simple}
  headline: true
  table: simplicity-da:data/simplicity_DA.csv
  source: orig_sent
  output: simp_sent
  system: sys_name
  ratings: {style: simplicity, content: meaning, fluency: fluency}
simpeval:
  title: SimpEval 2022
  credit: Maddela et al. 2023
  <<: *simplification
  parts:
    - table: lens:data/simpeval_2022.csv
      item: original_id
      source: original
      output: generation
      system: system
      ratings: {overall: "rating_{1,2,3}"}
    - table: lens:data/simpDA_2022.csv
      item: Input.id
      source: Input.original
      output: Input.simplified
      system: Input.system
      ratings: {style: Answer.simplicity, content: Answer.adequacy, fluency: Answer.fluency}
simpeval-past:
  title: SimpEval-past
  credit: Maddela et al. 2023
  <<: *simplification
  sources: 40
  table: lens:data/simpeval_past.csv
  source: original
  output: processed_generation
  system: system
  ratings: {overall: "rating_{1,2,3,4,5}_z_score"}

sgdd:
  title: SGDD-TST
  credit: Babakov et al. 2022
  task: formality
  corpus: formality
  target: informal
  sources: 600
  headline: true
  table: sgdd:dataset/SGDD-TST.csv
  source: "INPUT:text_first"
  output: "INPUT:text_second"
  ratings: {content: average}

textdetox:
  title: TextDetox 2024
  <<: &textdetox
    credit: the TextDetox 2024 shared task
    task: detoxification
    target: neutral
    source: toxic_sentence
    output: neutral_sentence
    system_folders: true
    ratings: {style: toxic_pairwise_score, content: content_score, fluency: neutral_fluency}
    product: true
  corpus: toxicity
  sources: 50
  cheats: [SomethingAwful]  # the system with the best ratings
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team MarSan_AI,\
    Team NLPunks,Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,\
    adugeen,backtranslation_baseline,delete_baseline,dkenco,erehulka,gleb.shnshn,mkrisnai,\
    mt5_baseline,nikita.sushko,taimoor_khan}/English.tsv"
textdetox-am:
  title: TextDetox 2024, Amharic
  <<: *textdetox
  task: detoxification in Amharic
  english: false
  corpus: toxicity-am
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/Amharic.tsv"
textdetox-ar:
  title: TextDetox 2024, Arabic
  <<: *textdetox
  task: detoxification in Arabic
  english: false
  corpus: toxicity-ar
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/Arabic.tsv"
textdetox-zh:
  title: TextDetox 2024, Chinese
  <<: *textdetox
  task: detoxification in Chinese
  english: false
  corpus: toxicity-zh
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/Chinese.tsv"
textdetox-de:
  title: TextDetox 2024, German
  <<: *textdetox
  task: detoxification in German
  english: false
  corpus: toxicity-de
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/German.tsv"
textdetox-hi:
  title: TextDetox 2024, Hindi
  <<: *textdetox
  task: detoxification in Hindi
  english: false
  corpus: toxicity-hi
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/Hindi.tsv"
textdetox-es:
  title: TextDetox 2024, Spanish
  <<: *textdetox
  task: detoxification in Spanish
  english: false
  corpus: toxicity-es
  cheats: [SomethingAwful]
  table: "textdetox:human_evaluation_results/{SomethingAwful,Team Iron Autobots,Team NLPunks,\
    Team cake,Team nlp_enjoyers,Team_SINAI,Team_Team_1,VitalyProtasov,ZhongyuLuo,adugeen,\
    backtranslation_baseline,delete_baseline,erehulka,gleb.shnshn,mkrisnai,mt5_baseline,\
    nikita.sushko,taimoor_khan}/Spanish.tsv"
