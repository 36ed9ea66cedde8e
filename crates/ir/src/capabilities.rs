//! What each kind of host offers.

/// Front ends and passes ask this, and never which host it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The output is the subset of SPIR-V that survives naga and that browsers accept.
    pub portable: bool,
    pub float64: bool,
    pub atomics64: bool,
    pub image_atomics: bool,
    /// Vertex shaders may write storage buffers.
    pub vertex_stores: bool,
    /// Subgroups are full and as large as the guest's waves.
    pub native_subgroups: bool,
    /// The rest are limits for one stage.
    pub storage_buffers: u32,
    pub uniform_buffers: u32,
    pub textures: u32,
    pub storage_images: u32,
    pub shared_words: u32,
    pub invocations: u32,
}

impl Capabilities {
    /// A desktop Vulkan 1.3 driver.
    pub const VULKAN: Self = Capabilities {
        portable: false,
        float64: true,
        atomics64: true,
        image_atomics: true,
        vertex_stores: true,
        native_subgroups: false,
        storage_buffers: 32,
        uniform_buffers: 12,
        textures: 128,
        storage_images: 32,
        shared_words: 8192,
        invocations: 1024,
    };

    /// NVIDIA's OpenGL driver, less the binding points that are kept for the vertex stage.
    pub const OPENGL: Self = Capabilities {
        storage_buffers: 8,
        textures: 24,
        storage_images: 6,
        shared_words: 12288,
        ..Self::VULKAN
    };

    /// WebGPU's default limits, but for twice the workgroup memory, which a device can ask for.
    pub const WEBGPU: Self = Capabilities {
        portable: true,
        float64: false,
        atomics64: false,
        image_atomics: false,
        vertex_stores: false,
        native_subgroups: false,
        storage_buffers: 8,
        uniform_buffers: 12,
        textures: 16,
        storage_images: 4,
        shared_words: 8192,
        invocations: 256,
    };
}
