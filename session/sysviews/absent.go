package sysviews

// absentCatalogs are those of features that pgcalf lacks, which pg_dump and psql's lists read all the same.
func absentCatalogs() []definition {
	return []definition{
		empty[struct {
			OID, AmprocFamily, AmprocLeftType, AmprocRightType oid
			AmprocNum                                          int16
			Amproc                                             regproc
		}](2603, "pg_amproc"),
		empty[struct {
			OID                           oid
			ConName                       name
			ConNamespace, ConOwner        oid
			ConForEncoding, ConToEncoding int32
			ConProc                       regproc
			ConDefault                    bool
		}](2607, "pg_conversion"),
		empty[struct {
			OID               oid
			EvtName, EvtEvent name
			EvtOwner, EvtFOID oid
			EvtEnabled        char
			EvtTags           []string
		}](3466, "pg_event_trigger"),
		empty[struct {
			OID                                oid
			FdwName                            name
			FdwOwner, FdwHandler, FdwValidator oid
			FdwACL                             []aclitem
			FdwOptions                         []string
		}](2328, "pg_foreign_data_wrapper"),
		empty[struct {
			OID                 oid
			SrvName             name
			SrvOwner, SrvFdw    oid
			SrvType, SrvVersion *string
			SrvACL              []aclitem
			SrvOptions          []string
		}](1417, "pg_foreign_server"),
		empty[struct {
			FtRelID, FtServer oid
			FtOptions         []string
		}](3118, "pg_foreign_table"),
		empty[struct {
			OID, UmUser, UmServer oid
			UmOptions             []string
		}](1418, "pg_user_mapping"),
		empty[struct {
			UmID, SrvID oid
			SrvName     name
			UmUser      oid
			UseName     name
			UmOptions   []string
		}](12331, "pg_user_mappings"),
		empty[struct {
			LoID   oid
			PageNo int32
			Data   bytea
		}](2613, "pg_largeobject"),
		empty[struct {
			OID, LomOwner oid
			LomACL        []aclitem
		}](2995, "pg_largeobject_metadata"),
		empty[struct {
			OID     oid
			ParName string
			ParACL  []aclitem
		}](6243, "pg_parameter_acl"),
		empty[struct {
			SchemaName, TableName, RuleName name
			Definition                      string
		}](12023, "pg_rules"),
		empty[struct {
			ObjOID, ClassOID oid
			ObjSubID         int32
			Provider, Label  string
		}](3596, "pg_seclabel"),
		empty[struct {
			ObjOID, ClassOID         oid
			ObjSubID                 int32
			ObjType                  string
			ObjNamespace             oid
			ObjName, Provider, Label string
		}](12099, "pg_seclabels"),
		empty[struct {
			ObjOID, ClassOID oid
			Provider, Label  string
		}](3592, "pg_shseclabel"),
		empty[struct {
			OID, TrfType, TrfLang oid
			TrfFromSQL, TrfToSQL  regproc
		}](3576, "pg_transform"),
	}
}
