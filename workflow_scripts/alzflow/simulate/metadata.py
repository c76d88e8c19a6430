"""The XML file that the archive gives with each image."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from alzflow.simulate.series import Series


def metadata_xml(series: Series) -> bytes:
    person = series.record.person
    root = Element("idaxs", xmlns="http://ida.loni.usc.edu")
    project = _add(root, "project", projectIdentifier="ADNI", siteKey=person.site)
    project.set("xmlns", "")
    subject = _add(
        project,
        "subject",
        subjectIdentifier=person.ptid,
        researchGroup=person.group,
        subjectSex=person.sex,
    )
    _add(subject, "visit", visitIdentifier=series.slot.name)
    age = round(person.age_on(series.taken.date()), 1)
    study = _add(subject, "study", studyIdentifier=series.study_id, subjectAge=age)
    acquisition = _add(
        study,
        "series",
        seriesIdentifier=series.series_id,
        modality="MRI" if series.modality == "MR" else "PET",
        dateAcquired=series.taken.date(),
    )
    if series.processed:
        level = _add(acquisition, "seriesLevelMeta")
        _add(
            level, "derivedProduct", imageUID=series.image_id, processedDataLabel=series.description
        )
        original = _add(_add(level, "relatedImageDetail"), "originalRelatedImage")
    else:
        original = _add(
            study, "imagingProtocol", imageUID=series.image_id, description=series.description
        )
    terms = _add(original, "protocolTerm")
    for term, value in (("Manufacturer", series.maker), ("Field Strength", series.field_strength)):
        if value:
            ElementTree.SubElement(terms, "protocol", term=term).text = str(value)
    return ElementTree.tostring(root, "UTF-8", xml_declaration=True)


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = ElementTree.SubElement(parent, tag)
    for name, value in children.items():
        ElementTree.SubElement(element, name).text = str(value)
    return element
