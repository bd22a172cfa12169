//! Word vectors and their files.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("vectors.txt");
//! std::fs::write(&path, "cat 1 0\ndog 0 1\n")?;
//! let vectors = compsem_embeddings::read_text(&path)?;
//! assert_eq!(vectors.get("dog"), Some(&[0.0, 1.0][..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod text;
mod word_vectors;

pub use compsem_corpora::Error;
pub use text::{TextReader, read_text};
pub use word_vectors::WordVectors;
