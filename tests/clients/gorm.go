package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	. "github.com/pgcalf/pgcalf/tests/clients/check"
)

type Shop struct {
	gorm.Model
	Code     string `gorm:"size:20;not null;uniqueIndex"`
	Open     bool   `gorm:"default:true"`
	Address  Address
	Products []Product `gorm:"constraint:OnDelete:CASCADE"`
}

type Address struct {
	ID     uint
	ShopID uint   `gorm:"unique"`
	City   string `gorm:"default:unknown;comment:as printed on labels"`
}

type Product struct {
	ID      uint
	ShopID  uint `gorm:"index:idx_shop_price,priority:1"`
	Shop    *Shop
	SKU     string            `gorm:"size:16;unique"`
	Price   float64           `gorm:"type:numeric(10,2);index:idx_shop_price,priority:2,sort:desc;check:price >= 0"`
	Stock   int32             `gorm:"not null;default:0"`
	Details map[string]string `gorm:"type:jsonb;serializer:json"`
	Labels  []Label           `gorm:"many2many:product_labels"`
}

type Label struct {
	ID   string `gorm:"type:uuid;default:gen_random_uuid()"`
	Name string
}

// laterProduct is Product one release on: a longer SKU, a wider Stock and a new indexed column.
type laterProduct struct {
	ID     uint
	SKU    string `gorm:"size:64;unique"`
	Stock  int64  `gorm:"not null;default:0"`
	Origin string `gorm:"not null;default:local;index"`
}

func (laterProduct) TableName() string { return "products" }

// ddlLog keeps the schema changes that GORM sends.
type ddlLog struct {
	logger.Interface
	statements []string
}

var ddl = regexp.MustCompile(`^(CREATE|ALTER|DROP) `)

func (l *ddlLog) Trace(_ context.Context, _ time.Time, statement func() (string, int64), err error) {
	// GORM ignores some failed catalog queries, so those are kept too.
	if sql, _ := statement(); ddl.MatchString(sql) || err != nil {
		l.statements = append(l.statements, fmt.Sprint(sql, " ", err))
	}
}

func gormSteps(p *Plan) {
	step := func(name string, run func(*T, *gorm.DB)) {
		p.Step(name, func(t *T) {
			db := Must(gorm.Open(postgres.Open(t.URL), &gorm.Config{Logger: logger.Discard, TranslateError: true}))
			run(t, db.WithContext(t))
		})
	}
	models := []any{&Shop{}, &Address{}, &Product{}, &Label{}}
	tables := func(db *gorm.DB) []string { return slices.Sorted(slices.Values(Must(db.Migrator().GetTables()))) }
	migrationIsIdle := func(db *gorm.DB, models ...any) {
		log := &ddlLog{Interface: logger.Discard}
		OK(db.Session(&gorm.Session{Logger: log}).AutoMigrate(models...))
		Equal(log.statements, nil)
	}

	step("AutoMigrate", func(t *T, db *gorm.DB) {
		OK(db.AutoMigrate(models...))
		Equal(tables(db), []string{"addresses", "labels", "product_labels", "products", "shops"})
	})

	step("AutoMigrate again changes nothing", func(t *T, db *gorm.DB) { migrationIsIdle(db, models...) })

	step("inspect columns", func(t *T, db *gorm.DB) {
		var got []string
		for _, c := range Must(db.Migrator().ColumnTypes(&Product{})) {
			sqlType, _ := c.ColumnType()
			nullable, _ := c.Nullable()
			key, _ := c.PrimaryKey()
			unique, _ := c.Unique()
			fallback, _ := c.DefaultValue()
			got = append(got, fmt.Sprintf("%s %s null=%t key=%t unique=%t default=%s", c.Name(), sqlType, nullable, key, unique, fallback))
		}
		slices.Sort(got)
		Equal(got, []string{
			"details jsonb null=true key=false unique=false default=",
			"id bigint null=false key=true unique=false default=",
			"price numeric(10,2) null=true key=false unique=false default=",
			"shop_id bigint null=true key=false unique=false default=",
			"sku character varying(16) null=true key=false unique=true default=",
			"stock integer null=false key=false unique=false default=0",
		})
	})

	step("inspect indexes and constraints", func(t *T, db *gorm.DB) {
		m := db.Migrator()
		var got []string
		for _, index := range Must(m.GetIndexes(&Shop{})) {
			unique, _ := index.Unique()
			got = append(got, fmt.Sprint(index.Name(), index.Columns(), unique))
		}
		slices.Sort(got)
		Equal(got, []string{"idx_shops_code[code] true", "idx_shops_deleted_at[deleted_at] false"})
		Equal([]bool{
			m.HasIndex(&Product{}, "idx_shop_price"), m.HasConstraint(&Product{}, "chk_products_price"),
			m.HasConstraint(&Shop{}, "Products"), m.HasColumn(&Shop{}, "missing"),
		}, []bool{true, true, true, false})
	})

	step("create with associations", func(t *T, db *gorm.DB) {
		shop := Shop{Code: "dairy", Address: Address{City: "Leeds"}, Products: []Product{
			{SKU: "milk", Price: 1.2, Details: map[string]string{"fat": "whole"}, Labels: []Label{{Name: "fresh"}, {Name: "chilled"}}},
			{SKU: "cheese", Price: 7.5, Stock: 4},
		}}
		OK(db.Create(&shop).Error)
		Equal([]uint{shop.ID, shop.Address.ShopID, shop.Products[1].ID}, []uint{1, 1, 2})
		Equal(len(shop.Products[0].Labels[0].ID), 36)
		t.Want("SELECT sku, price, details FROM products ORDER BY id", `milk|1.20|{"fat": "whole"}`, "cheese|7.50|NULL")
	})

	step("preload and joins", func(t *T, db *gorm.DB) {
		var shop Shop
		by := func(order string) func(*gorm.DB) *gorm.DB {
			return func(db *gorm.DB) *gorm.DB { return db.Order(order) }
		}
		OK(db.Joins("Address").Preload("Products", by("price")).Preload("Products.Labels", by("name")).First(&shop, "code = ?", "dairy").Error)
		milk := shop.Products[0]
		Equal(fmt.Sprintln(shop.Open, shop.Address.City, milk.Details, milk.Labels[0].Name, milk.Labels[1].Name), "true Leeds map[fat:whole] chilled fresh\n")
		var product Product
		OK(db.Joins("Shop").Where("details ->> ? = ?", "fat", "whole").Take(&product).Error)
		Equal(product.Shop.Code, "dairy")
	})

	step("replace a many-to-many association", func(t *T, db *gorm.DB) {
		labels := func() *gorm.Association { return db.Model(&Product{ID: 1}).Association("Labels") }
		OK(labels().Replace(&Label{Name: "organic"}))
		Equal(labels().Count(), 1)
		t.Want("SELECT name FROM labels JOIN product_labels ON label_id = id", "organic")
	})

	step("upsert", func(t *T, db *gorm.DB) {
		delivery := []Product{{ShopID: 1, SKU: "cheese", Price: 8, Stock: 6}, {ShopID: 1, SKU: "butter", Price: 3, Stock: 2}}
		OK(db.Clauses(clause.OnConflict{
			Columns:   []clause.Column{{Name: "sku"}},
			DoUpdates: clause.Assignments(map[string]any{"price": gorm.Expr("excluded.price"), "stock": gorm.Expr("products.stock + excluded.stock")}),
		}).Create(&delivery).Error)
		Equal([]uint{delivery[0].ID, delivery[1].ID}, []uint{2, 4})
		ignored := db.Clauses(clause.OnConflict{DoNothing: true}).Create(&Product{ShopID: 1, SKU: "milk"})
		OK(ignored.Error)
		Equal(ignored.RowsAffected, 0)
		t.Want("SELECT sku, price, stock FROM products ORDER BY id", "milk|1.20|0", "cheese|8.00|10", "butter|3.00|2")
	})

	step("translated errors", func(t *T, db *gorm.DB) {
		Is(db.Create(&Shop{Code: "dairy"}).Error, gorm.ErrDuplicatedKey)
		Is(db.Create(&Product{ShopID: 99, SKU: "orphan"}).Error, gorm.ErrForeignKeyViolated)
		Is(db.Create(&Product{ShopID: 1, SKU: "gift", Price: -1}).Error, gorm.ErrCheckConstraintViolated)
	})

	step("nested transaction and row lock", func(t *T, db *gorm.DB) {
		undo := errors.New("undo")
		OK(db.Transaction(func(tx *gorm.DB) error {
			var cheese Product
			OK(tx.Clauses(clause.Locking{Strength: "UPDATE"}).First(&cheese, "sku = ?", "cheese").Error)
			Is(tx.Transaction(func(tx *gorm.DB) error { return errors.Join(undo, tx.Delete(&cheese).Error) }), undo)
			OK(tx.Model(&cheese).Clauses(clause.Returning{}).Update("stock", gorm.Expr("stock - ?", 3)).Error)
			Equal(cheese.Stock, 7)
			return nil
		}))
		t.Want("SELECT stock FROM products WHERE sku = 'cheese'", "7")
	})

	step("batches, grouping and paging", func(t *T, db *gorm.DB) {
		shop := Shop{Code: "feed"}
		OK(db.Create(&shop).Error)
		var sacks []Product
		for i := range 500 {
			sacks = append(sacks, Product{ShopID: shop.ID, SKU: fmt.Sprintf("sack-%03d", i), Price: float64(i % 10), Stock: 1})
		}
		OK(db.CreateInBatches(sacks, 200).Error)
		type total struct {
			Code  string
			Count int
			Mean  float64
		}
		var totals []total
		OK(db.Model(&Shop{}).Select("code, count(*), avg(price) AS mean").Joins("JOIN products ON shop_id = shops.id").
			Group("code").Having("count(*) > ?", 10).Scan(&totals).Error)
		Equal(totals, []total{{"feed", 500, 4.5}})
		var page []string
		OK(db.Model(&Product{}).Where("sku ILIKE ? AND price > (?)", "SACK%", db.Table("products").Select("avg(price)")).
			Order("price DESC, sku").Offset(2).Limit(2).Pluck("sku", &page).Error)
		Equal(page, []string{"sack-029", "sack-039"})
	})

	step("soft delete, then cascade", func(t *T, db *gorm.DB) {
		OK(db.Where("code = ?", "feed").Delete(&Shop{}).Error)
		Is(db.First(&Shop{}, "code = ?", "feed").Error, gorm.ErrRecordNotFound)
		t.Want("SELECT count(*) FROM products", "503")
		OK(db.Unscoped().Where("deleted_at IS NOT NULL").Delete(&Shop{}).Error)
		t.Want("SELECT count(*) FROM products", "3")
	})

	step("AutoMigrate a changed model", func(t *T, db *gorm.DB) {
		OK(db.AutoMigrate(&laterProduct{}))
		migrationIsIdle(db, &laterProduct{})
		t.Want("UPDATE products SET sku = repeat('x', 20), stock = stock + 5000000000 WHERE id = 2 RETURNING length(sku), stock, origin", "20|5000000007|local")
	})

	step("rename and drop", func(t *T, db *gorm.DB) {
		m := db.Migrator()
		OK(m.RenameColumn(&Address{}, "city", "town"))
		OK(m.RenameTable("addresses", "places"))
		OK(m.DropTable(&Shop{}, &Product{}, &Label{}, "product_labels"))
		Equal(tables(db), []string{"places"})
		t.Want("SELECT town FROM places", "Leeds")
	})
}
