//! Vulkan's names for a job's enumerations.

use ash::vk;
use shaderlift_job as job;

pub(crate) fn format(value: job::TextureFormat) -> vk::Format {
    match value {
        job::TextureFormat::R8Unorm => vk::Format::R8_UNORM,
        job::TextureFormat::R8Snorm => vk::Format::R8_SNORM,
        job::TextureFormat::R8Uint => vk::Format::R8_UINT,
        job::TextureFormat::R8Sint => vk::Format::R8_SINT,
        job::TextureFormat::R16Unorm => vk::Format::R16_UNORM,
        job::TextureFormat::R16Snorm => vk::Format::R16_SNORM,
        job::TextureFormat::R16Uint => vk::Format::R16_UINT,
        job::TextureFormat::R16Sint => vk::Format::R16_SINT,
        job::TextureFormat::R16Float => vk::Format::R16_SFLOAT,
        job::TextureFormat::R32Uint => vk::Format::R32_UINT,
        job::TextureFormat::R32Sint => vk::Format::R32_SINT,
        job::TextureFormat::R32Float => vk::Format::R32_SFLOAT,
        job::TextureFormat::Rg8Unorm => vk::Format::R8G8_UNORM,
        job::TextureFormat::Rg8Snorm => vk::Format::R8G8_SNORM,
        job::TextureFormat::Rg8Uint => vk::Format::R8G8_UINT,
        job::TextureFormat::Rg8Sint => vk::Format::R8G8_SINT,
        job::TextureFormat::Rg16Unorm => vk::Format::R16G16_UNORM,
        job::TextureFormat::Rg16Snorm => vk::Format::R16G16_SNORM,
        job::TextureFormat::Rg16Uint => vk::Format::R16G16_UINT,
        job::TextureFormat::Rg16Sint => vk::Format::R16G16_SINT,
        job::TextureFormat::Rg16Float => vk::Format::R16G16_SFLOAT,
        job::TextureFormat::Rg32Uint => vk::Format::R32G32_UINT,
        job::TextureFormat::Rg32Sint => vk::Format::R32G32_SINT,
        job::TextureFormat::Rg32Float => vk::Format::R32G32_SFLOAT,
        job::TextureFormat::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
        job::TextureFormat::Rgba8Snorm => vk::Format::R8G8B8A8_SNORM,
        job::TextureFormat::Rgba8Uint => vk::Format::R8G8B8A8_UINT,
        job::TextureFormat::Rgba8Sint => vk::Format::R8G8B8A8_SINT,
        job::TextureFormat::Rgba16Unorm => vk::Format::R16G16B16A16_UNORM,
        job::TextureFormat::Rgba16Snorm => vk::Format::R16G16B16A16_SNORM,
        job::TextureFormat::Rgba16Uint => vk::Format::R16G16B16A16_UINT,
        job::TextureFormat::Rgba16Sint => vk::Format::R16G16B16A16_SINT,
        job::TextureFormat::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
        job::TextureFormat::Rgba32Uint => vk::Format::R32G32B32A32_UINT,
        job::TextureFormat::Rgba32Sint => vk::Format::R32G32B32A32_SINT,
        job::TextureFormat::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
        job::TextureFormat::Rgba8UnormSrgb => vk::Format::R8G8B8A8_SRGB,
        job::TextureFormat::Bgra8Unorm => vk::Format::B8G8R8A8_UNORM,
        job::TextureFormat::Bgra8UnormSrgb => vk::Format::B8G8R8A8_SRGB,
        job::TextureFormat::Rgb10a2Unorm => vk::Format::A2B10G10R10_UNORM_PACK32,
        job::TextureFormat::Rgb10a2Uint => vk::Format::A2B10G10R10_UINT_PACK32,
        job::TextureFormat::Rg11b10Ufloat => vk::Format::B10G11R11_UFLOAT_PACK32,
        job::TextureFormat::Rgb9e5Ufloat => vk::Format::E5B9G9R9_UFLOAT_PACK32,
        job::TextureFormat::Depth16Unorm => vk::Format::D16_UNORM,
        job::TextureFormat::Depth32Float => vk::Format::D32_SFLOAT,
        job::TextureFormat::Bc1RgbaUnorm => vk::Format::BC1_RGBA_UNORM_BLOCK,
        job::TextureFormat::Bc1RgbaUnormSrgb => vk::Format::BC1_RGBA_SRGB_BLOCK,
        job::TextureFormat::Bc2RgbaUnorm => vk::Format::BC2_UNORM_BLOCK,
        job::TextureFormat::Bc2RgbaUnormSrgb => vk::Format::BC2_SRGB_BLOCK,
        job::TextureFormat::Bc3RgbaUnorm => vk::Format::BC3_UNORM_BLOCK,
        job::TextureFormat::Bc3RgbaUnormSrgb => vk::Format::BC3_SRGB_BLOCK,
        job::TextureFormat::Bc4RUnorm => vk::Format::BC4_UNORM_BLOCK,
        job::TextureFormat::Bc4RSnorm => vk::Format::BC4_SNORM_BLOCK,
        job::TextureFormat::Bc5RgUnorm => vk::Format::BC5_UNORM_BLOCK,
        job::TextureFormat::Bc5RgSnorm => vk::Format::BC5_SNORM_BLOCK,
        job::TextureFormat::Bc6hRgbUfloat => vk::Format::BC6H_UFLOAT_BLOCK,
        job::TextureFormat::Bc6hRgbFloat => vk::Format::BC6H_SFLOAT_BLOCK,
        job::TextureFormat::Bc7RgbaUnorm => vk::Format::BC7_UNORM_BLOCK,
        job::TextureFormat::Bc7RgbaUnormSrgb => vk::Format::BC7_SRGB_BLOCK,
    }
}

pub(crate) fn image_type(value: job::TextureDimension) -> vk::ImageType {
    match value {
        job::TextureDimension::D1 => vk::ImageType::TYPE_1D,
        job::TextureDimension::D2 => vk::ImageType::TYPE_2D,
        job::TextureDimension::D3 => vk::ImageType::TYPE_3D,
    }
}

pub(crate) fn view_type(value: job::ViewDimension) -> vk::ImageViewType {
    match value {
        job::ViewDimension::D1 => vk::ImageViewType::TYPE_1D,
        job::ViewDimension::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
        job::ViewDimension::D2 => vk::ImageViewType::TYPE_2D,
        job::ViewDimension::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
        job::ViewDimension::Cube => vk::ImageViewType::CUBE,
        job::ViewDimension::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        job::ViewDimension::D3 => vk::ImageViewType::TYPE_3D,
    }
}

pub(crate) fn address_mode(value: job::AddressMode) -> vk::SamplerAddressMode {
    match value {
        job::AddressMode::Repeat => vk::SamplerAddressMode::REPEAT,
        job::AddressMode::MirrorRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        job::AddressMode::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        job::AddressMode::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        job::AddressMode::MirrorClampToEdge => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    }
}

pub(crate) fn filter(value: job::Filter) -> vk::Filter {
    match value {
        job::Filter::Nearest => vk::Filter::NEAREST,
        job::Filter::Linear => vk::Filter::LINEAR,
    }
}

pub(crate) fn mipmap_mode(value: job::Filter) -> vk::SamplerMipmapMode {
    match value {
        job::Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
        job::Filter::Linear => vk::SamplerMipmapMode::LINEAR,
    }
}

pub(crate) fn border(value: job::Border) -> vk::BorderColor {
    match value {
        job::Border::TransparentBlack => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        job::Border::OpaqueBlack => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        job::Border::OpaqueWhite => vk::BorderColor::FLOAT_OPAQUE_WHITE,
    }
}

pub(crate) fn compare(value: job::Compare) -> vk::CompareOp {
    match value {
        job::Compare::Never => vk::CompareOp::NEVER,
        job::Compare::Less => vk::CompareOp::LESS,
        job::Compare::Equal => vk::CompareOp::EQUAL,
        job::Compare::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
        job::Compare::Greater => vk::CompareOp::GREATER,
        job::Compare::NotEqual => vk::CompareOp::NOT_EQUAL,
        job::Compare::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
        job::Compare::Always => vk::CompareOp::ALWAYS,
    }
}

pub(crate) fn topology(value: job::Topology) -> vk::PrimitiveTopology {
    match value {
        job::Topology::PointList => vk::PrimitiveTopology::POINT_LIST,
        job::Topology::LineList => vk::PrimitiveTopology::LINE_LIST,
        job::Topology::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
        job::Topology::TriangleList => vk::PrimitiveTopology::TRIANGLE_LIST,
        job::Topology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
    }
}

pub(crate) fn cull(value: job::Cull) -> vk::CullModeFlags {
    match value {
        job::Cull::None => vk::CullModeFlags::NONE,
        job::Cull::Front => vk::CullModeFlags::FRONT,
        job::Cull::Back => vk::CullModeFlags::BACK,
    }
}

pub(crate) fn front_face(value: job::FrontFace) -> vk::FrontFace {
    match value {
        job::FrontFace::Ccw => vk::FrontFace::COUNTER_CLOCKWISE,
        job::FrontFace::Cw => vk::FrontFace::CLOCKWISE,
    }
}

pub(crate) fn stages(value: job::Visibility) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Stages;
    match value {
        job::Visibility::Compute => Stages::COMPUTE,
        job::Visibility::Vertex => Stages::VERTEX,
        job::Visibility::Fragment => Stages::FRAGMENT,
        job::Visibility::VertexAndFragment => Stages::VERTEX | Stages::FRAGMENT,
    }
}

pub(crate) fn descriptor_type(value: job::Resource) -> vk::DescriptorType {
    match value {
        job::Resource::UniformBuffer { .. } => vk::DescriptorType::UNIFORM_BUFFER,
        job::Resource::StorageBuffer { .. } => vk::DescriptorType::STORAGE_BUFFER,
        job::Resource::Texture { .. } => vk::DescriptorType::SAMPLED_IMAGE,
        job::Resource::StorageTexture { .. } => vk::DescriptorType::STORAGE_IMAGE,
        job::Resource::Sampler { .. } => vk::DescriptorType::SAMPLER,
    }
}

pub(crate) fn aspect(value: job::TextureFormat) -> vk::ImageAspectFlags {
    match value.kind() {
        job::TexelKind::Depth => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    }
}
