package sysviews

import (
	"slices"

	"github.com/pgcalf/pgcalf/catalog"
)

func extensionCatalogs() []definition {
	return []definition{
		declare(3079, "pg_extension", listExtensions),
		declare(12081, "pg_available_extensions", listAvailableExtensions),
		declare(12085, "pg_available_extension_versions", listExtensionVersions),
	}
}

type pgExtension struct {
	OID                    oid
	ExtName                name
	ExtOwner, ExtNamespace oid
	ExtRelocatable         bool
	ExtVersion             string
	ExtConfig              []oid
	ExtCondition           []string
}

func listExtensions(s *source, add func(pgExtension)) {
	for _, p := range s.Packages() {
		if e := s.Extension(p.OID); e != nil {
			add(pgExtension{
				OID: e.OID, ExtName: name(e.Name), ExtOwner: catalog.OwnerOf(e), ExtNamespace: e.Schema,
				ExtRelocatable: !catalog.Pinned(e.OID), ExtVersion: p.Version,
			})
		}
	}
}

type pgAvailableExtension struct {
	Name             name
	DefaultVersion   string  `sql:"default_version"`
	InstalledVersion *string `sql:"installed_version"`
	Comment          string
}

func listAvailableExtensions(s *source, add func(pgAvailableExtension)) {
	for _, p := range s.Packages() {
		row := pgAvailableExtension{Name: name(p.Name), DefaultVersion: p.Version, Comment: p.Comment}
		if s.Extension(p.OID) != nil {
			row.InstalledVersion = &p.Version
		}
		add(row)
	}
}

type pgAvailableExtensionVersion struct {
	Name                                       name
	Version                                    string
	Installed, Superuser, Trusted, Relocatable bool
	Schema                                     *name
	Requires                                   []name
	Comment                                    string
}

func listExtensionVersions(s *source, add func(pgAvailableExtensionVersion)) {
	for _, p := range s.Packages() {
		row := pgAvailableExtensionVersion{
			Name: name(p.Name), Version: p.Version, Installed: s.Extension(p.OID) != nil, Superuser: true, Trusted: !p.Untrusted,
			Relocatable: !catalog.Pinned(p.OID), Comment: p.Comment,
		}
		if !row.Relocatable {
			row.Schema = new(name(catalog.SystemSchema))
		}
		add(row)
	}
}

func (n names) HiddenSchema(extension oid) (string, bool) {
	snapshot := n.session.Catalog()
	e := snapshot.Extension(extension)
	if e == nil || e.Schema == catalog.SystemSchemaOID {
		return "", false
	}
	schema := snapshot.Schema(e.Schema).Name
	return schema, !slices.Contains(n.session.Settings().SearchPath, schema)
}
