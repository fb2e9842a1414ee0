//! The kinds of sampler, and the registry entry for each, which adds the parameters that the kind shares.

use super::{
    amount::Amount,
    generative::Stacked,
    traits::{OverSampler, Resampler, UnderSampler},
};
use crate::method::{Described, Method};

crate::choice! {
    /// What happens where a method is undefined on the data.
    pub(crate) enum OnDegenerate { Fallback = "fallback", Fail = "fail" }
}

crate::parameters! {
    /// What every over-sampler takes.
    pub(crate) struct Growth with amount: Amount {
        /// Where the method is undefined on the data: take its fallback, which every table marks, or fail the cell.
        on_degenerate: OnDegenerate = OnDegenerate::Fallback;
    }
}

/// A sampler with its parameters set.
pub(crate) enum SamplerKind {
    Over(Box<dyn OverSampler>, Growth),
    /// An over-sampler whose networks are trained for many folds at once.
    Stacked(Stacked, Growth),
    Under(Box<dyn UnderSampler>, Amount),
    Other(Box<dyn Resampler>),
}

impl SamplerKind {
    pub(crate) fn over<M: OverSampler + 'static>(method: Method<M>) -> Method<Self> {
        method.with(|method, growth| Ok(Self::Over(Box::new(method), growth)))
    }

    pub(crate) fn under<M: UnderSampler + 'static>(method: Method<M>) -> Method<Self> {
        method.with(|method, amount| Ok(Self::Under(Box::new(method), amount)))
    }

    pub(crate) fn other<M: Resampler + 'static>(method: Method<M>) -> Method<Self> {
        method.map(|method| Self::Other(Box::new(method)))
    }
}

pub(crate) fn over<M: Described + OverSampler>() -> Method<SamplerKind> {
    SamplerKind::over(Method::of::<M>(Ok))
}

pub(crate) fn stacked<M: Described + Into<Stacked>>() -> Method<SamplerKind> {
    Method::of(|method: M| Ok(method.into())).with(|method, growth| Ok(SamplerKind::Stacked(method, growth)))
}

pub(crate) fn under<M: Described + UnderSampler>() -> Method<SamplerKind> {
    SamplerKind::under(Method::of::<M>(Ok))
}

pub(crate) fn other<M: Described + Resampler>() -> Method<SamplerKind> {
    SamplerKind::other(Method::of::<M>(Ok))
}
