from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.audit.swap import run_swap
    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.datasets.pairs import load_pairs
    from pivot_analysis.datasets.records import load_system_info
    from pivot_analysis.storage import read_frame, write_frame
    from pivot_analysis.study.systems import flag_failures, sound_pairs

    corpus = Corpus.load(snakemake.input.corpus)
    infos = load_system_info(snakemake.input.systems)
    infos = flag_failures(infos, load_pairs(snakemake.input.released, infos))
    released = sound_pairs(read_frame(snakemake.input.released), infos)
    pairs, success = run_swap(corpus, released, snakemake.params.settings, snakemake.params.seed)
    write_frame(snakemake.output.pairs, pairs)
    write_frame(snakemake.output.success, success)
