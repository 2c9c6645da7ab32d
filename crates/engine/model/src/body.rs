//! A model's ports, and what answers its runs.

use std::path::PathBuf;

use input::show;

use crate::engine;
use crate::error::ModelError;
use crate::manifest::Manifest;
use crate::onnx::Onnx;
use crate::port::{Port, PortDirection};
use crate::recording::Recordings;
use crate::tensor::Tensor;

pub struct Model {
    /// The inputs, then the outputs.
    ports: Vec<Port>,
    /// The manifest, for messages.
    origin: PathBuf,
    recordings: Recordings,
    /// For inputs that no recording has.
    body: Body,
}

enum Body {
    None,
    Function,
    MadeUp,
    Onnx(Box<Onnx>),
}

/// What a run is to do.
pub enum Answer<'a> {
    /// Write these outputs, which were recorded or are made up.
    Outputs(Vec<Tensor<'a>>),
    /// Call the manifest's function.
    Function,
    /// Undo what the vendor's compiler changed in the inputs, and run this.
    Onnx(&'a Onnx),
}

impl Model {
    pub fn of_onnx(ports: Vec<Port>, onnx: Onnx) -> Self {
        Self { ports, origin: PathBuf::new(), recordings: Recordings::default(), body: Body::Onnx(onnx.into()) }
    }

    /// Reads the recordings, and opens the ONNX file.
    pub fn load(ports: Vec<Port>, manifest: &Manifest) -> Result<Self, ModelError> {
        Self::with_onnx(ports, manifest, manifest.onnx.as_deref().map(Onnx::open).transpose()?)
    }

    /// As [`Self::load`], for a caller that has opened the manifest's ONNX file.
    pub fn with_onnx(ports: Vec<Port>, manifest: &Manifest, onnx: Option<Onnx>) -> Result<Self, ModelError> {
        let body = match onnx {
            _ if manifest.function.is_some() => Body::Function,
            _ if manifest.made_up => Body::MadeUp,
            Some(onnx) => Body::Onnx(onnx.into()),
            None => Body::None,
        };
        let recordings = Recordings::load(&manifest.recordings, &ports)?;
        Ok(Self { ports, origin: manifest.path.clone(), recordings, body })
    }

    pub fn ports(&self) -> &[Port] {
        &self.ports
    }

    /// The ONNX file, if that is what runs.
    pub fn onnx(&self) -> Option<&Onnx> {
        if let Body::Onnx(onnx) = &self.body { Some(onnx) } else { None }
    }

    /// What to tell the user, once, of a model whose outputs are made up.
    pub fn notice(&self) -> Option<String> {
        let notice = || format!("the outputs are made up, as {} asks: they are zeros", show::path(&self.origin));
        matches!(self.body, Body::MadeUp).then(notice)
    }

    /// Fails if no run can succeed. It opens the engine if every run needs that.
    pub fn check_can_run(&self) -> Result<(), ModelError> {
        match self.body {
            Body::Onnx(_) if self.recordings.is_empty() => engine::open().map(drop),
            Body::None if self.recordings.is_empty() => Err(ModelError::Unsupported(format!(
                "npushim cannot execute a compiled model; in {}, add `onnx`, the file that it was compiled from, \
                 `recordings` from a card, or a `function` that stands in for it. If the program ignores the values, \
                 add made_up = \"zeros\"",
                show::path(&self.origin)
            ))),
            _ => Ok(()),
        }
    }

    /// Whether [`Self::answer`] looks at the inputs.
    pub fn has_recordings(&self) -> bool {
        !self.recordings.is_empty()
    }

    /// `inputs` leaves out state. It is called only if there are recordings.
    pub fn answer<'a, E: From<ModelError>>(
        &self,
        inputs: impl FnOnce() -> Result<Vec<Tensor<'a>>, E>,
    ) -> Result<Answer<'_>, E> {
        let inputs = if self.has_recordings() { inputs()? } else { Vec::new() };
        if let Some(outputs) = self.recordings.find(&inputs, &self.ports)? {
            return Ok(Answer::Outputs(outputs.iter().map(Tensor::borrowed).collect()));
        }
        match &self.body {
            Body::Function => Ok(Answer::Function),
            Body::Onnx(onnx) => Ok(Answer::Onnx(onnx)),
            Body::MadeUp => {
                let outputs = self.ports.iter().filter(|port| port.direction == PortDirection::Output);
                let shape = |port: &Port| port.shape.iter().map(|extent| extent.unwrap_or(1)).collect();
                let zeros = outputs.map(|port| Tensor::zeros(port.element, shape(port)));
                Ok(Answer::Outputs(zeros.collect::<Result<_, _>>()?))
            }
            Body::None => {
                self.check_can_run()?;
                Err(ModelError::Unsupported(format!(
                    "no recording in {} has these inputs; {}. Record these inputs on a card and add the directory to \
                     `recordings`, or name an `onnx` file or a `function`",
                    show::path(&self.origin),
                    self.recordings.nearest(&inputs, &self.ports),
                ))
                .into())
            }
        }
    }
}
