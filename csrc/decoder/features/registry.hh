// Every feature. decoder/systems.py says which of their values each system uses.
#pragma once

#include "decoder/feature_set.hh"
#include "decoder/features/counts.hh"
#include "decoder/features/embeddings.hh"
#include "decoder/features/extra_values.hh"
#include "decoder/features/favoured_bigrams.hh"
#include "decoder/features/given_values.hh"
#include "decoder/features/inversions.hh"
#include "decoder/features/language_model.hh"
#include "decoder/features/negation.hh"
#include "decoder/features/orientations.hh"
#include "decoder/features/phrase_scores.hh"
#include "decoder/features/reordering.hh"
#include "decoder/features/source_context.hh"

namespace topicbtg {

using Features = FeatureSet<PhraseScores, Counts, Inversions, LanguageModel, Reordering, Orientations, Embeddings,
                            SourceContext, GivenValues, ExtraValues, Negation, FavouredBigrams>;

}  // namespace topicbtg
