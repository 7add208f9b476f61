//! The export names of a PE file, and the DLLs that it imports from.

use super::{
    Error, Format, HostLibrary, Image, NameBudget, Region, Segment, Symbol, damaged, integer,
    read_table,
};

const SECTION_BYTES: u64 = 40;
const IMPORT_BYTES: usize = 20;
const MAX_IMPORTED_DLLS: u64 = 4096;
/// MSVC replaces a longer decorated name by a hash; MinGW's can be longer.
const USUAL_NAME_BYTES: u64 = 4096;
const MAX_NAME_BYTES: u64 = 1 << 20;

fn field(bytes: &[u8], offset: usize, width: usize) -> Result<u64, Error> {
    integer(bytes, offset, width, true).ok_or_else(|| damaged("the header"))
}

pub(super) fn read(region: Region<'_>) -> Result<HostLibrary, Error> {
    let signature_at = field(&read_table(region, "the header", 0, 64)?, 60, 4)?;
    let coff = read_table(region, "the header", signature_at, 24)?;
    if !coff.starts_with(b"PE\0\0") {
        return Err(Error::UnknownFormat);
    }
    let (section_count, optional_size) = (field(&coff, 6, 2)?, field(&coff, 20, 2)?);
    let optional = read_table(region, "the header", signature_at + 24, optional_size)?;
    let directories_at = match field(&optional, 0, 2)? {
        0x10b => 96,
        0x20b => 112,
        _ => return Err(damaged("the header")),
    };
    let directory_count = field(&optional, directories_at - 4, 4)?;
    let directory = |index: usize| {
        let address = integer(&optional, directories_at + 8 * index, 4, true)?;
        ((index as u64) < directory_count && address != 0).then_some(address)
    };

    let sections = read_table(
        region,
        "the section table",
        signature_at + 24 + optional_size,
        section_count * SECTION_BYTES,
    )?;
    let segments = sections
        .chunks_exact(SECTION_BYTES as usize)
        .map(|section| {
            Ok(Segment {
                address: field(section, 12, 4)?,
                size: field(section, 16, 4)?,
                offset: field(section, 20, 4)?,
            })
        });
    let image = Image::new(region, segments.collect::<Result<_, Error>>()?)?;

    let mut tables = Tables {
        image,
        budget: NameBudget::new(),
    };
    let mut library = HostLibrary {
        format: Format::Pe,
        ..HostLibrary::default()
    };
    if let Some(address) = directory(0) {
        tables.read_exports(address, &mut library)?;
    }
    if let Some(address) = directory(1) {
        library.needed = tables.imported_dlls(address)?;
    }
    Ok(library)
}

struct Tables<'a> {
    image: Image<'a>,
    budget: NameBudget,
}

impl Tables<'_> {
    fn name(&mut self, address: u64) -> Result<String, Error> {
        let mut bytes = self
            .image
            .read_up_to("the string table", address, USUAL_NAME_BYTES)?;
        if !bytes.contains(&0) {
            bytes = self
                .image
                .read_up_to("the string table", address, MAX_NAME_BYTES)?;
        }
        self.budget.take(&bytes, 0)
    }

    fn read_exports(&mut self, address: u64, library: &mut HostLibrary) -> Result<(), Error> {
        let what = "the export table";
        let directory = self.image.read(what, address, 40)?;
        let (own_name, count, names) = (
            field(&directory, 12, 4)?,
            field(&directory, 24, 4)?,
            field(&directory, 32, 4)?,
        );
        // Names reach their functions through 16-bit ordinals.
        if count > 1 << 16 {
            return Err(damaged(what));
        }
        if own_name != 0 {
            library.soname = Some(self.name(own_name)?);
        }
        for pointer in self.image.read(what, names, 4 * count)?.chunks_exact(4) {
            let name = self.name(field(pointer, 0, 4)?)?;
            library.exports.push(Symbol {
                name,
                is_strong: true,
                version: None,
            });
        }
        Ok(())
    }

    fn imported_dlls(&mut self, address: u64) -> Result<Vec<String>, Error> {
        let table = self.image.read_up_to(
            "the import table",
            address,
            MAX_IMPORTED_DLLS * IMPORT_BYTES as u64,
        )?;
        (table.chunks_exact(IMPORT_BYTES))
            .map_while(|entry| integer(entry, 12, 4, true).filter(|&name| name != 0))
            .map(|name| self.name(name))
            .collect()
    }
}
