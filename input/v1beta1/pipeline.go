package v1beta1

// KindPipeline is the kind of the input that rolls out a whole pipeline.
const KindPipeline = "Pipeline"
